"""The Jupyter and Colab notebook: what writes it, and what its cells call."""
