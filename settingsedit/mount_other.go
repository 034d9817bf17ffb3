//go:build unix && !linux

package settingsedit

func isMountPoint(string) bool { return false }
