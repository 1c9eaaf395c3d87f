//go:build !linux

package worker

// Only Linux lets a process adopt descendants that detach themselves. Elsewhere
// clean-up rests on process groups alone.

func adoptOrphans() {}

func killDescendants() {}
