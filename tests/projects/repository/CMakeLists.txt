# Only the places of the build files matter here.
