rootProject.name = "library"
include("rules", "desk")
