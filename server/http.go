package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// Handler returns the HTTP API, with whatever was added by [Server.Route] and [Server.Mount].
func (s *Server) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := s.guard(r); err != nil {
			s.Fail(w, err)
			return
		}
		s.mux.ServeHTTP(w, r)
	})
}

// guard keeps web pages out: those that send requests from another origin, and
// those that point a name of their own at this address.
func (s *Server) guard(r *http.Request) error {
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".")
	ip, err := netip.ParseAddr(host)
	if own := host == "localhost" || err == nil && (ip.IsLoopback() || !s.opts.Local); !own && !slices.Contains(s.opts.Hosts, host) {
		return refuse(http.StatusForbidden, "this server does not go by the name %q: its operator can set the name with --url", host)
	}
	origin := r.Header.Get("Origin")
	foreign := origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host && origin != s.opts.URL
	// A link from elsewhere may lead to a page, but to nothing in the API.
	link := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" && !strings.HasPrefix(r.URL.Path, "/v1/")
	if site := r.Header.Get("Sec-Fetch-Site"); foreign || (site == "cross-site" || site == "same-site") && !link {
		return refuse(http.StatusForbidden, "requests from other web origins are refused")
	}
	return nil
}

// Mount adds a handler that needs no key. The pattern is an [http.ServeMux]'s.
func (s *Server) Mount(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

// Route adds /v1/path and /v1/t/{tenant}/path, for callers with at least that
// role. The handler writes its own reply, or returns an error for [Server.Fail].
func (s *Server) Route(method, path string, role api.Role, handle func(http.ResponseWriter, *http.Request, Caller) error) {
	handler := s.authorized(role, handle)
	s.Mount(method+" /v1/"+path, handler)
	s.Mount(method+" /v1/t/{tenant}/"+path, handler)
}

func (s *Server) authorized(role api.Role, handle func(http.ResponseWriter, *http.Request, Caller) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.Authorize(r, role)
		if err == nil {
			err = handle(w, r, caller)
		} else if role == keyless && !isRefusal(err) {
			var reply any
			if reply, err = s.answerFromMemory(r, err); err == nil {
				Reply(w, http.StatusOK, reply)
			}
		}
		if err != nil {
			s.Fail(w, err)
		}
	})
}

// noRouteUnderV1 is the pattern that matches what no route of the API does.
const noRouteUnderV1 = "/v1/"

// noRoute stands in for the mux's own errors, which are plain text.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	var methods []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != noRouteUnderV1 {
			methods = append(methods, method)
		}
	}
	if len(methods) == 0 {
		s.Fail(w, refuse(http.StatusNotFound, "there is no route %s", clip(r.URL.EscapedPath(), maxName)))
		return
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	s.Fail(w, refuse(http.StatusMethodNotAllowed, "this route takes %s", strings.Join(methods, " or ")))
}

// Fail replies with an error: an [api.Error] as it is, and any other as the database's.
func (s *Server) Fail(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		refusal = s.unavailable("cannot use the database", err)
	}
	if refusal.Code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	Reply(w, refusal.Code, refusal)
}

// Reply sends v as JSON.
func Reply(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // Only a caller that has gone makes this fail.
}

// ReadJSON decodes a request's body into v. An empty body leaves v alone.
func ReadJSON(r *http.Request, v any) error { return readJSON(r, v, api.MaxBody) }

func readJSON(r *http.Request, v any, limit int64) error {
	tooLarge := func() error {
		return refuse(http.StatusRequestEntityTooLarge, "the request is larger than %d bytes", limit)
	}
	if r.ContentLength > limit {
		return tooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
	if int64(len(body)) > limit {
		return tooLarge()
	}
	if body = bytes.TrimPrefix(body, []byte("\uFEFF")); err == nil && len(body) > 0 {
		err = json.Unmarshal(body, v)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refuse(http.StatusBadRequest, "%s cannot be a JSON %s", strings.TrimSuffix("the body's "+wrong.Field, "'s "), wrong.Value)
	} else if err != nil {
		return refuse(http.StatusBadRequest, "the body is not valid JSON: %v", err)
	}
	return nil
}

func refuse(status int, format string, args ...any) *api.Error {
	return &api.Error{Code: status, Message: fmt.Sprintf(format, args...)}
}

// isRefusal tells an answer for the caller from a failure of the database.
func isRefusal(err error) bool {
	_, ok := errors.AsType[*api.Error](err)
	return ok
}

// missing names what a store's ErrNotFound was about.
func missing(err error, what, name string) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(http.StatusNotFound, "there is no %s %q", what, clip(name, maxName))
	}
	return err
}

// unavailable reports a failure of the database to the caller, and to the log
// unless that has just had one.
func (s *Server) unavailable(what string, err error) *api.Error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(http.StatusNotFound, "%v", err)
	}
	if now := time.Now().Unix(); !errors.Is(err, context.Canceled) && s.complained.Swap(now) != now {
		s.log.Error(what, "error", err)
	}
	return refuse(http.StatusServiceUnavailable, "%s: %v", what, err)
}
