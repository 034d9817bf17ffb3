package people

import (
	"errors"
	"net/http"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// putPerson has an admin say whose a key is. Until then, a laptop that named its
// own person could have named anybody, so nobody counts as a second one to it.
func (in invites) putPerson(r *http.Request, caller server.Caller) (any, error) {
	var asked api.Confirmation
	if err := server.ReadJSON(r, &asked); err != nil {
		return nil, err
	}
	person, err := server.ParsePerson(asked.Person)
	if err != nil {
		return nil, err
	} else if person == "" {
		return nil, server.Refuse(http.StatusBadRequest, "person is missing")
	}
	name := r.PathValue("name")
	var key api.Key
	err = in.srv.Store().Write(caller.Tenant, func(tx *store.Tx) (err error) {
		key, err = tx.Key(name)
		if confirmed := key.Person == person && !key.Unconfirmed; err != nil || confirmed {
			return err
		}
		key.Person, key.Unconfirmed = person, false
		tx.Append(server.AdminRecord(caller, "key.confirm", name, "confirmed that the key %s belongs to %s", name, person))
		return tx.ConfirmKey(name, person)
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil, server.Refuse(http.StatusNotFound, "tenant %q has no key %.64q", caller.Tenant, name)
	}
	return key, err
}
