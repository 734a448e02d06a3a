"""Lists a folder, reads its pages in workers, and joins links to their targets."""
