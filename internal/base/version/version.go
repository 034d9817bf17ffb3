// Package version names this build. It imports nothing, so that the hook's
// relay can use it before other packages initialise.
package version

// Version is set by the release build, with -ldflags -X.
var Version = "0.2.0-dev"
