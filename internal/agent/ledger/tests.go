package ledger

// Tests is what a session knows of single tests, and of the runs that its agents made themselves.
type Tests struct{}
