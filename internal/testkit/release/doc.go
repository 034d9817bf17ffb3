// Package release has no code: its tests hold the project to the Go API,
// commands, flags and routes of each version that is recorded in testdata/released.
package release
