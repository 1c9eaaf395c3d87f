// Shop serves one order on 127.0.0.1:8080.
package main

import (
	"log"
	"net/http"
	"os"

	"example.com/shop/api"
	"example.com/shop/auth"
	"example.com/shop/store"
)

func main() {
	token, secret := os.Getenv("ADMIN_TOKEN"), os.Getenv("HOOK_SECRET")
	if token == "" || secret == "" {
		log.Fatal("set ADMIN_TOKEN and HOOK_SECRET")
	}
	server := &api.Server{
		Store:      store.New(map[string]store.Order{"7": {Item: "kettle"}}),
		Sessions:   auth.Sessions{token: {Name: "admin", Admin: true}},
		HookSecret: []byte(secret),
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:8080", server.Routes()))
}
