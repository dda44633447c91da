"""Reading and writing events and labels, and tables of them."""
