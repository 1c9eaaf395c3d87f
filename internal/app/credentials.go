package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/org/verify-action/internal/atomicfile"
	"github.com/org/verify-action/internal/github"
)

// credentialsFile, in the data folder, is where /setup saves what GitHub issued.
const credentialsFile = "credentials.json"

type credentials struct {
	github.Registration
	// PublicURL is the address at which the App was registered.
	PublicURL string `json:"public_url,omitempty"`
}

// readCredentials gives the saved credentials with the settings on top, or nil
// if there are none at all. Having only some is an error.
func readCredentials(s settings) (*credentials, error) {
	var c credentials
	file := filepath.Join(s.dataDir, credentialsFile)
	saved, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(saved, &c)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading %s: %w; restore it, or delete it to register a new App", file, err)
	}
	c.ID, c.WebhookSecret = cmp.Or(s.appID, c.ID), cmp.Or(s.secret, c.WebhookSecret)
	if s.keyFile != "" {
		key, err := os.ReadFile(s.keyFile)
		if err != nil {
			return nil, fmt.Errorf("VERIFY_PRIVATE_KEY_FILE cannot be read: %w", err)
		}
		c.PrivateKey = string(key)
	}
	const orSetup = ", or unset VERIFY_APP_ID, VERIFY_PRIVATE_KEY_FILE and VERIFY_WEBHOOK_SECRET to register a new App at /setup"
	switch {
	case c == credentials{} && s.keyFile == "":
		return nil, nil
	case c.WebhookSecret == "":
		return nil, errors.New("there is no webhook secret, so deliveries could not be told from forgeries; set VERIFY_WEBHOOK_SECRET" + orSetup)
	case c.ID == 0:
		return nil, errors.New("the App has no id; set VERIFY_APP_ID" + orSetup)
	case c.PrivateKey == "":
		return nil, errors.New("the App has no private key; set VERIFY_PRIVATE_KEY_FILE to the file that holds it" + orSetup)
	}
	return &c, nil
}

// save writes the file whole or not at all, for its owner's eyes only.
func (c *credentials) save(dataDir string) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dataDir, credentialsFile), append(data, '\n'), 0o600)
}

// register ends the manifest flow and starts the work.
func (a *App) register(ctx context.Context, code, publicURL string) (page string, err error) {
	registration, err := github.Register(ctx, a.githubOptions(), code)
	if err != nil {
		// The error holds the code, which is as good as the key until it is used.
		return "", fmt.Errorf("GitHub did not take the code (status %d)", github.Status(err))
	}
	c := &credentials{Registration: registration, PublicURL: publicURL}
	if c.WebhookSecret == "" {
		return "", errors.New("GitHub issued no webhook secret")
	}
	if err := c.save(a.settings.dataDir); err != nil {
		return "", err
	}
	a.log.Info("registered", "app", c.ID)
	return c.Page, a.activate(ctx, c)
}
