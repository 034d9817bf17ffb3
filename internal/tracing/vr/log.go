package vr

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/server/mask/token"
)

// DefaultLog returns the trace of a repository for when VR_LOG is not set.
func DefaultLog(dir state.Dir, of *repo.Repo) trace.Log {
	digest := strings.TrimPrefix(trace.Hash([]byte(of.Root)), "sha256:")
	return trace.Log(dir.Path("traces", filepath.Base(of.Root)+"-"+digest[:8]+".jsonl"))
}

func openLog(o Options, in *repo.Repo) (trace.Log, error) {
	log := trace.Log(o.Getenv(EnvLog))
	if log == "" {
		if o.State == "" {
			return "", logError(errors.New(EnvLog + " is not set, and there is no home folder for a trace"))
		}
		log = DefaultLog(o.State, in)
		if err := os.MkdirAll(filepath.Dir(string(log)), 0o700); err != nil {
			return "", logError(err)
		}
	} else if !filepath.IsAbs(string(log)) {
		log = trace.Log(o.Dir + string(filepath.Separator) + string(log))
	}
	return log, logError(log.Create())
}

// logError keeps an agent from helpfully starting a trace that nobody will look at.
func logError(err error) error {
	return hint.Wrap(err, "do not make up another %[1]s, and do not create folders for it: stop, and ask the person who started you to fix %[1]s", EnvLog)
}

// record appends a step to the trace.
func (r *Reader) record(record *trace.Record) error {
	record.Agent, record.Session, record.Root = r.agent, r.session, r.repo.Root
	record.Rev = r.at.rev
	record.Committed = r.at.commit != repo.WorkingCopy
	return logError(r.log.Append(record))
}

// recordRefusal records an attempt on something that is not shown.
func (r *Reader) recordRefusal(arg string, why error) error {
	return r.record(&trace.Record{Op: trace.OpRefused, Query: arg, Text: why.Error()})
}

// refuse records an attempt on something that is off limits, and returns why it is.
func (r *Reader) refuse(arg string, why error) error {
	return errors.Join(fmt.Errorf("%s: %w", arg, why), r.recordRefusal(arg, why))
}

// maxAttempt is how much of a refused call the trace keeps.
const maxAttempt = 4 << 10

// Refusal is a call that was stopped before it could read past the reader.
type Refusal struct {
	Agent, Session string
	// Dir is the agent's working directory, if the call names it.
	Dir string
	// Attempt is what the agent asked for, such as a command.
	Attempt, Why string
}

// Record adds the refusal to the trace that a reader in the same place would write.
func (r *Refusal) Record(o Options) error {
	o.Dir = cmp.Or(r.Dir, o.Dir)
	in, err := repo.Find(cmp.Or(o.Getenv(EnvRoot), o.Dir))
	if err != nil {
		return err
	}
	log, err := openLog(o, in)
	if err != nil {
		return err
	}
	kept := func(text string) string { return fmt.Sprintf("%.*s", maxAttempt, token.Hide(text)) }
	return log.Append(&trace.Record{
		Op: trace.OpRefused, Root: in.Root, Query: kept(r.Attempt), Text: kept(r.Why),
		Agent: cmp.Or(o.Getenv(EnvAgent), r.Agent), Session: cmp.Or(o.Getenv(EnvSession), r.Session),
	})
}
