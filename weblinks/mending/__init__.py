"""Chooses the links to mend, and plans the changes to the register, the site and the sources."""
