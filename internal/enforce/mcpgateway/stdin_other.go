//go:build !unix

package mcpgateway

import "os"

// Stdin returns the standard input, and the function to call when it is done.
func Stdin() (in *os.File, restore func()) { return os.Stdin, func() {} }
