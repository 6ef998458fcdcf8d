"""What a person touches: controls, views, pages, the server and the command line.

A notebook imports `widgets.notebook`.
"""
