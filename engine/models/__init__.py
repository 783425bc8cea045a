"""Language and vision models behind one narrow interface."""
