package state

import (
	"os"
	"strings"
)

// identify names the running kernel and this process's namespace of process ids in it.
func identify() (machine, processes string) {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, err := os.Readlink("/proc/self/ns/pid")
	if bootErr != nil || err != nil {
		return "", ""
	}
	return "", strings.TrimSpace(string(boot)) + " " + namespace
}
