// Command vanzik is the firewall for AI coding agents.
//
// Following a container's changing processor limit would cost each hook a goroutine.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"

	"github.com/vanzik/vanzik/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
