"""Models and geometry on one image: detection, the mesh, occlusion, registration and measurements."""
