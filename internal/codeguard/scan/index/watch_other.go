//go:build !linux

package index

import (
	"io/fs"
	"time"
)

// watcher never knows what has changed, so each check lists every folder.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) works() bool             { return false }
func (*watcher) close()                  {}
func (*watcher) add(_, _ string)         {}
func (*watcher) drain() ([]string, bool) { return nil, false }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }
