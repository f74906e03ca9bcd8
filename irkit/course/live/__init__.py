"""The course in a browser tab: a JupyterLite site that holds its own Python, libraries and Graphviz."""
