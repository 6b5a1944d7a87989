"""B-reps as meshes that know their CAD faces and exact normals. Only these modules talk to OCP."""
