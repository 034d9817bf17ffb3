package people

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/server/api"
)

// Grant gives a role to the people in one of the provider's groups.
type Grant struct {
	Group string
	// Tenant is empty for every tenant.
	Tenant string
	Role   api.Role
}

// rank orders the roles that a group can have. It is -1 for any other.
func rank(role api.Role) int {
	return slices.Index([]api.Role{api.RoleMember, api.RoleViewer, api.RoleApprover, api.RoleAdmin}, role)
}

// ParseGrant reads GROUP=ROLE or GROUP=TENANT:ROLE. A group's name may itself hold "=".
func ParseGrant(text string) (Grant, error) {
	at := strings.LastIndex(text, "=")
	grant := Grant{Group: text[:max(at, 0)], Role: api.Role(text[at+1:])}
	tenant, role, limited := strings.Cut(string(grant.Role), ":")
	if limited {
		grant.Tenant, grant.Role = tenant, api.Role(role)
	}
	if grant.Group == "" || limited && tenant == "" || rank(grant.Role) < rank(api.RoleViewer) {
		return grant, fmt.Errorf("%q is not GROUP=ROLE or GROUP=TENANT:ROLE, with the role viewer, approver or admin", text)
	}
	return grant, nil
}

// roleOf returns the strongest role that a claim of groups gives in a tenant. Everybody else is a member.
func roleOf(grants []Grant, tenant string, claim any) api.Role {
	groups, isList := claim.([]any)
	if !isList {
		groups = []any{claim}
	}
	role := api.RoleMember
	for _, grant := range grants {
		applies := grant.Tenant == "" || grant.Tenant == tenant
		if applies && slices.Contains(groups, any(grant.Group)) && rank(grant.Role) > rank(role) {
			role = grant.Role
		}
	}
	return role
}
