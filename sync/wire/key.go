package wire

// AskKey asks the cloud for the gate's key for pay codes, and is answered with [Key].
type AskKey struct {
	// PublicKey is an X25519 key of this run of the gate.
	PublicKey []byte `json:"public_key"`
}

// Key is the gate's key for pay codes, which only the holder of the [AskKey]'s private key can read.
type Key struct {
	// Sealed is by HPKE, with HKDF-SHA256, AES-256-GCM, and [KeyPurpose] as its info.
	Sealed []byte `json:"sealed"`
}

// KeyPurpose ties a sealed [Key] to its gate.
func KeyPurpose(gate string) string { return "boomgate pay codes " + gate }
