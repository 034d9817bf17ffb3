// Package first runs the relay before any other package is initialised.
//
// Of the packages whose imports are ready, Go initialises the one whose path
// sorts first. The relay needs syscall, which sorts after every library that is
// ready by then, and their tables would cost each hook some sixty page faults.
// This package imports nothing, and so waits for nothing.
package first
