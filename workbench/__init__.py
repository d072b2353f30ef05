"""The Graftwork workbench: pages for a browser or a notebook."""
