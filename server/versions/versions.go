// Package versions keeps each tenant's history of policies, takes a policy
// back, and runs a trial beside the one in force.
//
// A tenant's own policy is in the database. The server's is a file, which stays
// the one source of truth: a rollback or a promotion rewrites it, on each replica.
package versions

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/internal/policytext"
	"github.com/vanzik/vanzik/server/store"
)

// Options configures the service.
type Options struct {
	// SaveFile replaces the text of the server's policy file.
	SaveFile func(text string) error
	// Replicated says that other replicas may have changed their copies of that file.
	Replicated bool
	Log        *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	srv  *server.Server
	opts Options

	// file is held while the policy file is compared with its history, or rewritten.
	file sync.Mutex
	// noted is the version of the file when this replica last looked, and wrote
	// is one that it has saved there since, which the server may not have loaded yet.
	noted, wrote string

	public sync.Map // tenant to its last api.Bundle
	stop   func()
}

// Mount adds the routes, enters the policies in force in the history, and keeps
// doing so until [Service.Close].
func Mount(srv *server.Server, opts Options) *Service {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &Service{srv: srv, opts: opts}
	s.addRoutes()

	changed := make(chan struct{}, 1)
	unsubscribe := srv.Store().Subscribe(func(e store.Event) {
		if e.Kind == store.PolicyChanged || e.Kind == store.Missed {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	err := s.follow(ctx)
	running.Go(func() {
		for {
			var retry <-chan time.Time
			if err != nil && ctx.Err() == nil {
				opts.Log.Warn("cannot keep the policy's history", "error", err)
				retry = time.After(time.Minute)
			}
			select {
			case <-ctx.Done():
				return
			case <-changed:
			case <-retry:
			}
			err = s.follow(ctx)
		}
	})
	s.stop = func() {
		unsubscribe()
		cancel()
		running.Wait()
	}
	return s
}

// Close stops following the policy file.
func (s *Service) Close() { s.stop() }

// follow brings the history into line with the policy file, or the file with
// what another replica did to its own.
func (s *Service) follow(ctx context.Context) error {
	s.file.Lock()
	defer s.file.Unlock()
	_, file, err := s.srv.Policy(ctx, api.LocalTenant)
	if err != nil {
		return err
	}
	if file.Version == s.wrote {
		s.noted, s.wrote = s.wrote, ""
	}
	// An edit made here while the server ran stands, even one that undoes a promotion.
	edited := s.noted != "" && s.noted != file.Version
	if s.opts.Replicated && !edited {
		if caughtUp, err := s.catchUp(ctx, file.Version); caughtUp || err != nil {
			return err
		}
	}
	if s.noted == file.Version {
		return nil
	}
	v := store.Version{PolicyVersion: api.PolicyVersion{Text: file.Text, Note: "saved"}}
	if err := s.enter(ctx, server.Caller{Key: "the policy file"}, "policy.set", v); err != nil {
		return err
	}
	s.noted = file.Version
	return nil
}

func (s *Service) saveFile(text string) error {
	err := s.opts.SaveFile(text)
	if err == nil {
		s.wrote = api.VersionOf(text)
	}
	return err
}

// catchUp rewrites the policy file if a request, on any replica, replaced the version that it has.
func (s *Service) catchUp(ctx context.Context, version string) (bool, error) {
	history, err := s.srv.Store().Versions(ctx, api.LocalTenant)
	if err != nil {
		return false, err
	}
	for _, entry := range history {
		if entry.Replaces == "" || version == history[0].Version {
			break
		}
		if entry.Replaces != version {
			continue
		}
		newest, err := s.srv.Store().Version(ctx, api.LocalTenant, history[0].Number)
		if err == nil {
			err = s.saveFile(newest.Text)
		}
		return true, err
	}
	return false, nil
}

// enter adds a text of the policy file to the history of each tenant that
// follows it. A tenant whose own policy is older than the history gets that entered.
func (s *Service) enter(ctx context.Context, caller server.Caller, action string, file store.Version) error {
	file.Shared = true
	tenants, err := s.srv.Store().Tenants(ctx)
	for _, tenant := range tenants {
		failed := s.srv.Store().Write(tenant.ID, func(tx *store.Tx) error {
			own, err := tx.Policy()
			if err != nil {
				return err
			}
			if own == "" {
				_, err = server.AddVersion(tx, caller, action, file)
				return err
			}
			found := store.Version{PolicyVersion: api.PolicyVersion{Text: own, Note: "set"}}
			_, err = server.AddVersion(tx, server.Caller{Role: api.RoleOperator}, "policy.set", found)
			return err
		})
		if !errors.Is(failed, store.ErrNotFound) { // The tenant was removed meanwhile.
			err = errors.Join(err, failed)
		}
	}
	return err
}

// Bundle returns what the tenant's laptops decide from.
func (s *Service) Bundle(ctx context.Context, tenant string) (api.Bundle, error) {
	_, about, err := s.srv.Policy(ctx, tenant)
	if err != nil {
		return api.Bundle{}, err
	}
	trial, err := s.srv.Trial(ctx, tenant)
	if err != nil {
		return api.Bundle{}, err
	}
	bundle := api.Bundle{PolicyText: api.PolicyText{Version: about.Version, Text: about.Text}}
	if trial != nil {
		bundle.Trial = trial.PolicyText
	}
	stored, _ := s.public.Load(tenant)
	if last, ok := stored.(api.Bundle); ok && last.Version == bundle.Version && last.Trial.Version == bundle.Trial.Version {
		return last, nil
	}
	for _, text := range []*string{&bundle.Text, &bundle.Trial.Text} {
		if *text, err = policytext.WithoutNotifications(*text); err != nil {
			return api.Bundle{}, err
		}
	}
	s.public.Store(tenant, bundle)
	return bundle, nil
}
