;;; init.el --- Run gopls-rootfix from eglot  -*- lexical-binding: t -*-

;; For Emacs 29 or later, with go-mode or go-ts-mode.  Add to your init file.

(require 'eglot)
(require 'project)

(add-to-list 'eglot-server-programs
             '((go-mode go-ts-mode)
               . ("gopls-rootfix"
                  :initializationOptions
                  (:analyses (:rootwrite t
                              :rootread t
                              :rootslip t
                              :rootstrict :json-false)))))

(add-to-list 'project-vc-extra-root-markers "go.mod")
(add-hook 'go-mode-hook #'eglot-ensure)
(add-hook 'go-ts-mode-hook #'eglot-ensure)
