package frugal

// A Mac is nobody's shared login node.
func unmapProgram() {}
