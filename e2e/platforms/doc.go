// Package platforms runs the Windows build under Wine, and the arm64 build under
// QEMU. Its tests have the build tag "platforms": run `make test-platforms`.
package platforms
