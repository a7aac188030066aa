"""One module for each course site: the names in its downloads, and its gradebook."""
