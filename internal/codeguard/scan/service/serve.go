package service

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

const (
	// tick is how often changes are taken in between requests.
	tick = 500 * time.Millisecond
	// coldTick is how soon the first indexing goes on after a request has interrupted it.
	coldTick = 20 * time.Millisecond
	// ioTimeout is how long a client may take to send its request or read the answer.
	ioTimeout = 10 * time.Second
	// unusedFor is how long the saved index of a project that nobody opens is kept.
	unusedFor = 30 * 24 * time.Hour
)

// server gives requests and background work turns with the project. A request
// interrupts the background work, which goes on afterwards where it was.
type server struct {
	*project
	turn sync.Mutex

	mu        sync.Mutex // guards the rest
	interrupt context.CancelFunc
	waiting   int
	lastUsed  time.Time
}

// serve answers until it has been idle, or its socket or its project is removed.
func (p *project) serve(ctx context.Context, socket string, idle time.Duration) error {
	lock := flock.New(socket + ".lock")
	patience, cancel := context.WithTimeout(ctx, time.Second) // for a process that is on its way out
	defer cancel()
	if locked, _ := lock.TryLockContext(patience, 10*time.Millisecond); !locked {
		return nil
	}
	defer lock.Close()
	_ = os.Remove(socket) // left by a crash
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := p.open(true); err != nil {
		return err
	}
	defer p.index.Close()
	p.prune()

	s := &server{project: p, lastUsed: time.Now(), interrupt: func() {}}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.handle(ctx, conn)
		}
	}()
	wanted := func() bool {
		return ctx.Err() == nil && !s.idleFor(idle) && paths.Exists(socket) && paths.Exists(p.root)
	}
	for warm := false; wanted(); {
		warm = s.work(ctx, warm)
		if warm {
			time.Sleep(tick)
		} else {
			time.Sleep(coldTick)
		}
	}
	_ = listener.Close()
	_ = lock.Close()
	s.turn.Lock()
	defer s.turn.Unlock()
	if paths.Exists(p.root) {
		p.save()
	}
	return nil
}

func (s *server) idleFor(d time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiting == 0 && time.Since(s.lastUsed) > d
}

// work updates the index until a request comes, and reports whether it has ever been complete.
func (s *server) work(ctx context.Context, warm bool) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mu.Lock()
	busy := s.waiting > 0
	s.interrupt = cancel
	s.mu.Unlock()
	if busy {
		return warm
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.index.Watching() {
		s.index.Notice()
	}
	if s.index.Update(ctx) && !warm {
		s.save()
		debug.FreeOSMemory()
		return true
	}
	return warm
}

func (s *server) handle(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	arrived := time.Now()
	s.mu.Lock()
	s.waiting++
	s.interrupt()
	s.mu.Unlock()
	var req protocol.Request
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waiting--
		if req.Op != protocol.Ping {
			s.lastUsed = time.Now()
		}
	}()

	_ = conn.SetReadDeadline(arrived.Add(ioTimeout))
	if json.NewDecoder(conn).Decode(&req) != nil {
		return
	}
	s.turn.Lock()
	answer := s.answer(ctx, req, arrived)
	s.turn.Unlock()
	_ = conn.SetWriteDeadline(time.Now().Add(ioTimeout))
	_ = json.NewEncoder(conn).Encode(answer) // The client may have given up.
}

// prune removes what is kept of projects that have not been opened for a long time.
func (p *project) prune() {
	if p.saved == "" {
		return
	}
	_ = os.Chtimes(p.saved, time.Time{}, time.Now())
	dir := filepath.Dir(p.saved)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		isIndex := strings.Contains(entry.Name(), ".index") // or one that was being written
		if info, err := entry.Info(); err == nil && isIndex && time.Since(info.ModTime()) > unusedFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
