package index

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// watcher reads inotify's queue when asked, rather than as events come. The
// kernel queues an event before the write returns, so a check sees every change
// that came before it; a library's channel cannot promise that. A nil watcher,
// like one that ran into the system's limits, always reports that it missed some.
type watcher struct {
	fd     int
	dirs   map[int]string
	failed bool
}

const events = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, dirs: map[int]string{}}
}

func (w *watcher) works() bool { return w != nil && !w.failed }

func (w *watcher) close() {
	if w != nil && w.fd >= 0 {
		_ = unix.Close(w.fd)
		w.fd, w.failed = -1, true
	}
}

func (w *watcher) add(name, full string) {
	if !w.works() {
		return
	}
	if id, err := unix.InotifyAddWatch(w.fd, full, events); err == nil {
		w.dirs[id] = name
	} else if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOMEM) {
		w.failed = true
	}
}

// drain returns the folders in which something has happened, and whether those are all.
func (w *watcher) drain() (dirs []string, complete bool) {
	if !w.works() {
		return nil, false
	}
	complete = true
	var buf [16 << 10]byte
	for {
		n, err := unix.Read(w.fd, buf[:])
		if err != nil {
			return dirs, complete && errors.Is(err, unix.EAGAIN)
		}
		for event := buf[:n]; len(event) > 0; event = event[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(event[12:]):] {
			id, mask := int(binary.NativeEndian.Uint32(event)), binary.NativeEndian.Uint32(event[4:])
			// A folder that moves takes the watches below it along, under their old names.
			complete = complete && mask&(unix.IN_Q_OVERFLOW|unix.IN_MOVE_SELF) == 0
			if name, ok := w.dirs[id]; ok {
				dirs = append(dirs, name)
			}
			if mask&unix.IN_IGNORED != 0 {
				delete(w.dirs, id)
			}
		}
	}
}

// changeTime is one that programs cannot set.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
