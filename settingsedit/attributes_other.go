//go:build unix && !linux && !darwin

package settingsedit

import "os"

func copyAttributes(*os.File, string) error { return nil }
