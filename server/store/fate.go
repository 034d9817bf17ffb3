package store

// WithdrawClaims closes an approval's unspent claims.
func (tx *Tx) WithdrawClaims(approval string) error {
	return tx.exec(`UPDATE claims SET state = $2, active_at = $3 WHERE approval = $1 AND state = $4`, approval, Withdrawn, tx.Now, Unspent)
}

// WasSpent reports whether one of an approval's claims has been spent.
func (tx *Tx) WasSpent(approval string) (bool, error) {
	spent, err := one(tx.querier, column[int], `SELECT count(*) FROM claims WHERE approval = $1 AND state = $2`, approval, Spent)
	return spent > 0, err
}
