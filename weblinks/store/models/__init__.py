"""The tables. Users query the views in `store.views` instead."""
