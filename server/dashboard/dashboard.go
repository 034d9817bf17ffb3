// Package dashboard is the web app for answering approvals and reading the
// audit log. It is a set of static ES modules that call the server's API, and
// the few routes that only they need.
package dashboard

import (
	"embed"
	"io/fs"
	"net/http"
	"net/url"
	"path"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/theme"
)

//go:embed static
var static embed.FS

// contentPolicy allows the app's own files and nothing else. Trusted types with
// no policy make the browser refuse to parse any string as HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

type dashboard struct{ srv *server.Server }

// Mount adds the dashboard to a server. Its files hold no data and need no key:
// without a session, they are the sign-in page.
func Mount(srv *server.Server) {
	d := dashboard{srv}
	srv.Mount("GET /{$}", http.RedirectHandler("/dashboard", http.StatusFound))
	srv.Mount("GET /dashboard/{$}", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", (&url.URL{Path: "/dashboard", RawQuery: r.URL.RawQuery}).String())
		w.WriteHeader(http.StatusFound)
	}))
	srv.Mount("GET /dashboard", files(static, "static/index.html"))
	srv.Mount("GET /dashboard/{name}", files(static, "static/"))
	srv.Mount("GET /dashboard/theme/{name}", files(theme.Files, ""))

	srv.Route("POST", "sign-in-links", api.RoleViewer, d.postLink)
	srv.Mount("POST /v1/sign-in", http.HandlerFunc(d.postSignIn))
	srv.Mount("POST /v1/t/{tenant}/sign-in", http.HandlerFunc(d.postSignIn))
	srv.Mount("GET /v1/key-owner", http.HandlerFunc(d.getKeyOwner))
	srv.Route("POST", "sign-out", server.Anyone, d.postSignOut)
	srv.Route("GET", "events", server.Anyone, d.getEvents)
	srv.Route("GET", "audit/export", server.Anyone, d.getExport)
	srv.Route("POST", "locate", server.Anyone, d.postLocate)
	srv.Route("POST", "try", api.RoleViewer, d.postTry)
	srv.Route("POST", "rule", api.RoleViewer, d.postRule)
}

// files serves the file whose path is prefix and the request's name.
func files(from fs.FS, prefix string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cache-Control", "no-cache")
		name := prefix + r.PathValue("name")
		if script, _ := path.Match("static/*.js", name); script {
			// The Windows registry often says text/plain, and browsers then refuse a module.
			h.Set("Content-Type", "text/javascript; charset=utf-8")
		}
		http.ServeFileFS(w, r, from, name)
	})
}
