// Command vanzik-scan analyses source code for vanzik, which starts it. It is a
// program of its own because its parsers need cgo.
package main

import (
	"os"

	"github.com/vanzik/vanzik/internal/codeguard/scan/service"
)

func main() { os.Exit(service.Main(os.Args[1:])) }
