"""URDF: reading it, making it from xacro or a DH table, and the shapes and meshes in it."""
