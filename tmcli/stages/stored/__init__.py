"""The files of each kind of artifact: how they are written and read. docs/project.md describes them."""
