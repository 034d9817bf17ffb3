package versions

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/internal/policytext"
	"github.com/vanzik/vanzik/server/store"
)

func (s *Service) addRoutes() {
	s.srv.Handle("GET", "policy/versions", api.RoleViewer, s.getVersions)
	s.srv.Handle("GET", "policy/versions/{id}", api.RoleViewer, s.getVersion)
	s.srv.Handle("POST", "policy/rollback", api.RoleAdmin, s.postRollback)
	s.srv.Handle("GET", "policy/trial", api.RoleViewer, s.getTrial)
	s.srv.Handle("PUT", "policy/trial", api.RoleAdmin, s.putTrial)
	s.srv.Handle("DELETE", "policy/trial", api.RoleAdmin, s.deleteTrial)
	s.srv.Handle("POST", "policy/promote", api.RoleAdmin, s.postPromote)
}

// history returns a tenant's versions, newest first, with a save of a moment ago among them.
func (s *Service) history(ctx context.Context, tenant string) ([]store.Version, error) {
	if err := s.follow(ctx); err != nil {
		s.opts.Log.Warn("cannot keep the policy's history", "error", err)
	}
	return s.srv.Store().Versions(ctx, tenant)
}

func (s *Service) getVersions(r *http.Request, caller server.Caller) (any, error) {
	history, err := s.history(r.Context(), caller.Tenant)
	entries := make([]api.PolicyVersion, len(history))
	for i, v := range history {
		entries[i] = v.PolicyVersion
	}
	return entries, err
}

// shortestVersion is how much of a version names it. Anything shorter is a number.
const shortestVersion = 6

// find returns the entry with that number or version. With no id, it is the one before the newest.
func (s *Service) find(ctx context.Context, tenant, id string) (store.Version, error) {
	history, err := s.history(ctx, tenant)
	if err != nil {
		return store.Version{}, err
	}
	for i, v := range history {
		byNumber := strings.TrimPrefix(id, "v") == strconv.FormatInt(v.Number, 10)
		byVersion := len(id) >= shortestVersion && strings.HasPrefix(v.Version, id)
		previous := id == "" && i == 1
		if byNumber || byVersion || previous {
			return s.srv.Store().Version(ctx, tenant, v.Number)
		}
	}
	if id == "" {
		return store.Version{}, server.Refuse(http.StatusConflict, "the policy has no earlier version")
	}
	return store.Version{}, server.Refuse(http.StatusNotFound, "the policy has no version %.64q", id)
}

func (s *Service) getVersion(r *http.Request, caller server.Caller) (any, error) {
	v, err := s.find(r.Context(), caller.Tenant, r.PathValue("id"))
	if err == nil && !caller.SeesSecrets(v.Shared) {
		v.Text, err = policytext.WithoutNotifications(v.Text)
	}
	return v.PolicyVersion, err
}

func (s *Service) postRollback(r *http.Request, caller server.Caller) (any, error) {
	var asked api.Rollback
	if err := server.ReadJSON(r, &asked); err != nil {
		return nil, err
	}
	old, err := s.find(r.Context(), caller.Tenant, asked.To)
	if err != nil {
		return nil, err
	}
	if !caller.SeesSecrets(old.Shared) {
		// The text becomes the tenant's own, which its admins can read.
		if old.Text, err = policytext.WithoutNotifications(old.Text); err != nil {
			return nil, err
		}
	}
	return s.enforce(r.Context(), caller, "policy.rollback", old.Text, fmt.Sprintf("rolled back to number %d", old.Number))
}

// enforce puts a policy in force, and returns its entry in the history.
func (s *Service) enforce(ctx context.Context, caller server.Caller, action, text, note string) (api.PolicyVersion, error) {
	if _, err := engine.Load("policy", []byte(text)); err != nil {
		return api.PolicyVersion{}, server.Refuse(http.StatusConflict, "%v", err)
	}
	v := store.Version{PolicyVersion: api.PolicyVersion{Text: text, Note: note}}
	var err error
	if caller.Tenant == api.LocalTenant {
		err = s.replaceFile(ctx, caller, action, v)
	} else {
		err = s.srv.Store().Write(caller.Tenant, func(tx *store.Tx) error {
			if err := tx.SetPolicy(text); err != nil {
				return err
			}
			_, err := server.AddVersion(tx, caller, action, v)
			return err
		})
	}
	if err != nil {
		return api.PolicyVersion{}, err
	}
	v, err = s.find(ctx, caller.Tenant, api.VersionOf(text))
	v.Text = ""
	return v.PolicyVersion, err
}

func (s *Service) replaceFile(ctx context.Context, caller server.Caller, action string, v store.Version) error {
	if caller.Role != api.RoleOperator {
		return server.Refuse(http.StatusForbidden, "other tenants may follow the server's policy, so changing it needs the server's own admin key")
	}
	s.file.Lock()
	defer s.file.Unlock()
	_, file, err := s.srv.Policy(ctx, api.LocalTenant)
	if err != nil {
		return err
	}
	if err := s.saveFile(v.Text); err != nil {
		return server.Refuse(http.StatusConflict, "cannot write the policy file: %v", err)
	}
	v.Replaces = file.Version
	return s.enter(context.WithoutCancel(ctx), caller, action, v)
}

// keepsNotifications refuses a tenant's admin a policy that notifies others than
// the one in force does: a notifier can name the server's variables, and any address.
func (s *Service) keepsNotifications(ctx context.Context, caller server.Caller, candidate *engine.Policy) error {
	current, _, err := s.srv.Policy(ctx, caller.Tenant)
	if err != nil || caller.Role == api.RoleOperator {
		return err
	}
	notifiers := candidate.Notifications
	if len(notifiers.ApprovalRequired)+len(notifiers.OnDeny) > 0 && !reflect.DeepEqual(notifiers, current.Notifications) {
		return server.Refuse(http.StatusForbidden, "a change to notifications needs the server's own admin key")
	}
	return nil
}
