package app

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"github.com/org/verify-action/evidence"
)

// pack gives a value as compressed JSON.
func pack(value any) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(w).Encode(value), w.Close())
	return packed.Bytes(), err
}

func unpack(packed []byte, into any) error {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	return json.NewDecoder(r).Decode(into)
}

// link saves a report and gives the address of its page. The id cannot be
// guessed without the App's key, and is the same when a job is repeated.
func (a *App) link(ctx context.Context, m message, report *evidence.Report) (string, error) {
	packed, err := pack(report)
	if err != nil {
		return "", err
	}
	identity := a.identity.Load()
	mac := hmac.New(sha256.New, []byte(identity.PrivateKey))
	mac.Write([]byte(m.subject() + "\n"))
	mac.Write(packed)
	id := hex.EncodeToString(mac.Sum(nil)[:16])
	err = a.db.SaveRun(ctx, id, m.Event.Installation, packed, time.Now().Add(a.settings.reportLife))
	return cmp.Or(a.settings.publicURL, identity.PublicURL, m.Origin) + "/runs/" + id, err
}

// report gives the report behind a link, or nil.
func (a *App) report(ctx context.Context, id string) (*evidence.Report, error) {
	packed, err := a.db.Run(ctx, id, time.Now())
	if packed == nil || err != nil {
		return nil, err
	}
	var report evidence.Report
	if err := unpack(packed, &report); err != nil {
		return nil, err
	}
	return &report, nil
}
