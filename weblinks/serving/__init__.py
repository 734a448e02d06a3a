"""`weblinks serve`: the report in a browser, with editing."""
