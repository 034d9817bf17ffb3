package server

import (
	"context"
	"net/http"
	"slices"

	"github.com/vanzik/vanzik/server/api"
)

// Anyone is the role of a route that every named key and every person may use.
// Its handler must narrow the reply to the caller's own calls unless [Caller.SeesAll].
const Anyone api.Role = "anyone"

// permit refuses a caller whom a route of that role does not admit. A route of
// [api.RoleMember] answers approvals, and must narrow as one of [Anyone] does.
func permit(caller Caller, route api.Role) error {
	var admitted []api.Role
	needs := "an admin key"
	switch route {
	case api.RoleOperator:
		return refuse(http.StatusForbidden, "this route needs the server's own admin key")
	case Anyone:
		// The server's own hook key is shared, so no call is its own.
		if caller.Key != "" || caller.Person != "" {
			return nil
		}
	case keyless, api.RoleHook:
		admitted, needs = []api.Role{api.RoleHook}, "a hook or admin key"
	case api.RoleViewer:
		admitted, needs = []api.Role{api.RoleViewer, api.RoleApprover}, "a viewer, approver or admin key"
	case api.RoleApprover:
		admitted, needs = []api.Role{api.RoleApprover}, "an approver or admin key"
	case api.RoleMember:
		admitted, needs = []api.Role{api.RoleMember, api.RoleApprover}, "an approver or admin key"
	}
	if caller.Role == api.RoleAdmin || slices.Contains(admitted, caller.Role) {
		return nil
	}
	return refuse(http.StatusForbidden, "this route needs %s, and you have the role %s", needs, caller.Role)
}

// SeesAll reports whether the caller may read other people's calls.
func (c Caller) SeesAll() bool { return c.Role != api.RoleHook && c.Role != api.RoleMember }

// SeesSecrets reports whether the caller may read a policy's notifications, which
// can hold webhook addresses. Those of the server's own file are not for other tenants.
func (c Caller) SeesSecrets(serversOwn bool) bool {
	if c.Role != api.RoleAdmin {
		return c.Role == api.RoleOperator
	}
	return !serversOwn || c.Tenant == api.LocalTenant
}

// Narrow keeps a filter to the records that the caller may read.
func (c Caller) Narrow(filter api.Filter) api.Filter {
	switch c.Role {
	case api.RoleHook:
		filter.Key = c.Key
	case api.RoleMember:
		filter.Person = c.Person
	}
	return filter
}

// visible returns the approvals that the caller may see.
func (s *Server) visible(ctx context.Context, caller Caller, approvals []api.Approval) ([]api.Approval, error) {
	if caller.SeesAll() {
		return approvals, nil
	}
	own := []string{caller.Key}
	if caller.Role == api.RoleMember {
		var err error
		if own, err = s.store.KeysOf(ctx, caller.Tenant, caller.Person); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(approvals, func(a api.Approval) bool { return !slices.Contains(own, a.Key) }), nil
}

// owns reports whether a call that came with that key is the caller's own.
// The server's own two keys, which have no name, count as one person's.
func (c Caller) owns(key api.Key) bool {
	if c.Person != "" && c.Person == key.Person {
		return true
	}
	signedIn := c.Key == "" && c.Person != ""
	return !signedIn && c.Key == key.Name
}

func getIdentity(_ *http.Request, caller Caller) (any, error) {
	return api.Identity{TenantID: caller.Tenant, Role: caller.Role, Key: caller.Key, Person: caller.Person}, nil
}
