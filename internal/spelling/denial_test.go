package spelling

import (
	"strings"
	"testing"
)

func TestTurnsAway(t *testing.T) {
	for want, texts := range map[bool]string{
		true: `You must be logged in|please sign in first|NotLoggedIn|10.0.0.1 needs authentication|ErrorAuthorizationFail
			You are not the creator of this pad|must be admin|you're not a member of this team|Only the room owner can delete it
			admin privileges required|insufficient rights|MissingPermissions|no access to this board|Invalid email or password
			password is incorrect|token has expired|account suspended|too many failed login attempts|it does not belong to you
			you can only edit your own posts|you can't delete other users`,
		false: `logged in|x is not a member of the enum|not the owner field|only the author is shown|no access token in the reply
			invalid password length|purge expired tokens|too many attempts|user locked the door|insufficient funds|admin`,
	} {
		for text := range strings.FieldsFuncSeq(texts, func(r rune) bool { return r == '|' || r == '\n' }) {
			if TurnsAway(Words(text)) != want {
				t.Errorf("%q: want %v", strings.TrimSpace(text), want)
			}
		}
	}
}
