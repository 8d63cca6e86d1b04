"""How a project is compiled and its tests are launched."""
