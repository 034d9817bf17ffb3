package settingsedit

// checkAccessList has nothing to refuse, since the list is one of the attributes that are copied.
func checkAccessList(_, _ string) error { return nil }
