"""One module for each page. Its `WAYS` are the page and its acts."""
