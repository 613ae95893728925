;;; beside.el --- Run rootfix lsp beside gopls  -*- lexical-binding: t -*-

;; For lsp-mode; eglot runs only one server in a buffer.  Add to your init file.

(declare-function lsp-register-client "ext:lsp-mode")
(declare-function make-lsp-client "ext:lsp-mode")
(declare-function lsp-stdio-connection "ext:lsp-mode")

(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client :server-id 'rootfix
                    :new-connection (lsp-stdio-connection '("rootfix" "lsp"))
                    :major-modes '(go-mode go-ts-mode)
                    ;; lsp-mode would ask both servers to resolve an action.
                    :initialization-options '(:fixByCommand t)
                    :add-on? t)))
