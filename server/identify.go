package server

import "net/http"

// Identify returns whose key a request carries, in the key's own tenant. It
// grants nothing: that is for [Server.Authorize].
func (s *Server) Identify(r *http.Request) (Caller, error) {
	return s.identify(r.Context(), bearer(r))
}
