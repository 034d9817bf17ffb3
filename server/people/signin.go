package people

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
)

// Provider is a company's OpenID Connect provider.
type Provider struct {
	// Issuer is empty if there is none.
	Issuer                 string
	ClientID, ClientSecret string
	// GroupsClaim names the claim with a person's groups. The default is "groups".
	GroupsClaim string
	Grants      []Grant
}

const (
	// signInLasts bounds how long a person keeps a role that the provider has taken away.
	signInLasts  = 12 * time.Hour
	flowLasts    = 10 * time.Minute
	providerWait = 10 * time.Second
	flowCookie   = "vanzik_sign_in"
)

// signIn is the authorization code flow, with PKCE. Its state is in a cookie,
// and the nonce and the verifier are keyed hashes of that, so any replica can
// finish what another began.
type signIn struct {
	Provider
	srv    *server.Server
	origin string
	// found is looked up at the first sign-in, so that the server starts while the provider is down.
	found atomic.Pointer[oidc.Provider]
}

// MountSignIn lets people sign in to the dashboard of the server at origin
// through a provider. Without an issuer, it only tells the dashboard that there is none.
func MountSignIn(srv *server.Server, origin string, provider Provider) {
	srv.Mount("GET /oidc", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server.Reply(w, http.StatusOK, map[string]bool{"enabled": provider.Issuer != ""})
	}))
	if provider.Issuer == "" {
		return
	}
	s := &signIn{Provider: provider, srv: srv, origin: strings.TrimRight(origin, "/")}
	srv.Mount("GET /oidc/start", redirecting(s.start))
	srv.Mount("GET /oidc/callback", redirecting(s.finish))
}

// redirecting serves a step that sends the browser on, or tells it in plain text why not.
func redirecting(step func(http.ResponseWriter, *http.Request) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		ctx, cancel := context.WithTimeout(r.Context(), providerWait)
		defer cancel()
		next, err := step(w, r.WithContext(ctx))
		if err == nil {
			http.Redirect(w, r, next, http.StatusFound)
			return
		}
		status := http.StatusBadGateway
		if refusal, ok := errors.AsType[*api.Error](err); ok {
			status = refusal.Code
		}
		http.Error(w, "Vanzik could not sign you in: "+err.Error(), status)
	})
}

func (s *signIn) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider := s.found.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: providerWait}), s.Issuer); err != nil {
			return nil, nil, fmt.Errorf("cannot use the provider at %s: %w", s.Issuer, err)
		}
		s.found.Store(provider)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	scopes := []string{oidc.ScopeOpenID, "email"}
	err := provider.Claims(&offered)
	// Some providers send groups only in these scopes, and others refuse a scope that they lack.
	for _, scope := range []string{"profile", "groups"} {
		if slices.Contains(offered.Scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return provider, &oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: s.origin + "/oidc/callback", Scopes: scopes,
	}, err
}

func (s *signIn) setCookie(w http.ResponseWriter, value string, lasts time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // It is secure wherever the server is.
		Name: flowCookie, Value: value, Path: "/oidc", MaxAge: int(lasts.Seconds()),
		HttpOnly: true, Secure: strings.HasPrefix(s.origin, "https:"), SameSite: http.SameSiteLaxMode,
	})
}

func (s *signIn) nonce(state string) string    { return s.srv.Store().Sum("oidc nonce", state) }
func (s *signIn) verifier(state string) string { return s.srv.Store().Sum("oidc verifier", state) }

func (s *signIn) start(w http.ResponseWriter, r *http.Request) (string, error) {
	tenant := cmp.Or(r.URL.Query().Get("tenant"), api.LocalTenant)
	if _, _, err := s.srv.Policy(r.Context(), tenant); err != nil {
		return "", err
	}
	_, config, err := s.discover(r.Context())
	if err != nil {
		return "", err
	}
	state := rand.Text() + "." + tenant
	s.setCookie(w, state, flowLasts)
	return config.AuthCodeURL(state, oidc.Nonce(s.nonce(state)), oauth2.S256ChallengeOption(s.verifier(state))), nil
}

func (s *signIn) finish(w http.ResponseWriter, r *http.Request) (string, error) {
	query := r.URL.Query()
	state := query.Get("state")
	cookie, err := r.Cookie(flowCookie)
	if err != nil || state == "" || subtle.ConstantTimeCompare([]byte(cookie.Value), []byte(state)) != 1 {
		return "", server.Refuse(http.StatusBadRequest, "the state is not that of a sign-in from this browser: start again from the dashboard")
	}
	s.setCookie(w, "", -time.Second)
	if problem := query.Get("error"); problem != "" {
		return "", server.Refuse(http.StatusUnauthorized, "the provider answered %.100q", problem)
	}
	claims, err := s.claims(r.Context(), query.Get("code"), state)
	if err != nil {
		return "", err
	}
	person, err := personOf(claims)
	if err != nil {
		return "", err
	}
	_, tenant, _ := strings.Cut(state, ".")
	caller, err := s.srv.SignIn(tenant, person, roleOf(s.Grants, tenant, claims[s.groupsClaim()]), signInLasts)
	if err != nil {
		return "", err
	}
	token, err := s.srv.IssueToken(caller, server.PurposeSignIn, time.Minute)
	page := s.origin + "/dashboard"
	if tenant != api.LocalTenant {
		page += "?tenant=" + url.QueryEscape(tenant)
	}
	return page + "#sign-in=" + token, err
}

func (s *signIn) groupsClaim() string { return cmp.Or(s.GroupsClaim, "groups") }

// claims trades a code for what the provider says of the person.
func (s *signIn) claims(ctx context.Context, code, state string) (map[string]any, error) {
	provider, config, err := s.discover(ctx)
	if err != nil {
		return nil, err
	}
	token, err := config.Exchange(ctx, code, oauth2.VerifierOption(s.verifier(state)))
	if err != nil {
		return nil, server.Refuse(http.StatusUnauthorized, "the provider did not take the code: %v", err)
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: s.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, server.Refuse(http.StatusUnauthorized, "the provider's token is not valid: %v", err)
	}
	if id.Nonce != s.nonce(state) {
		return nil, server.Refuse(http.StatusUnauthorized, "the provider's token has the nonce of another sign-in")
	}
	claims := map[string]any{}
	if err := id.Claims(&claims); err != nil {
		return nil, err
	}
	if complete := claims["email"] != nil && claims[s.groupsClaim()] != nil; complete || provider.UserInfoEndpoint() == "" {
		return claims, nil
	}
	// Many providers keep the token small, and give the rest on request.
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, fmt.Errorf("cannot get your details from the provider: %w", err)
	}
	if info.Subject != id.Subject {
		return nil, server.Refuse(http.StatusUnauthorized, "the provider gave another person's details")
	}
	return claims, info.Claims(&claims)
}

// personOf returns the address by which a person's laptops are known.
func personOf(claims map[string]any) (string, error) {
	email, _ := claims["email"].(string)
	if unverified := fmt.Sprint(claims["email_verified"]) == "false"; unverified || email == "" {
		return "", server.Refuse(http.StatusForbidden, "the provider has no verified email address for you")
	}
	return server.ParsePerson(email)
}
