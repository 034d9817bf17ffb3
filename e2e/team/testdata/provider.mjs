// An OpenID provider on loopback, whose own login page takes any name.
// Arguments: the path of oidc-provider, a port, and Vanzik's address.

const [library, port, vanzik] = process.argv.slice(2);
const { default: Provider } = await import(library);

const groups = { lead: ["payments-leads"] };

new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "vanzik", client_secret: "the-secret", redirect_uris: [`${vanzik}/oidc/callback`] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true, groups: groups[sub] ?? [] }),
  }),
}).listen(port, "127.0.0.1");
