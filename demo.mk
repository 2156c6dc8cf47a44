# A tmcli pipeline for Make. Copy this file beside your data, name it Makefile, and set DATA.
#
# Each target is an artifact's HEAD file, which a stage touches when it succeeds. A stage whose inputs have the same
# content as before is skipped, so a needless run costs a fraction of a second. Safe under `make -j`.

DATA    ?= sample_corpora/support_messages.csv
PROJECT ?= tmproject
TMCLI   ?= tmcli
GATE    ?= --min macro_f1=0.6
K       ?= 6
QUERY   ?= late refund

export TMCLI_PROJECT := $(PROJECT)
head = $(PROJECT)/$(1)/default/HEAD

all: $(call head,evaluation) $(call head,clusters)

search: $(call head,tokens)
	$(TMCLI) search '$(QUERY)' --top 5

$(call head,corpus): $(DATA)
	$(TMCLI) ingest $^

$(call head,split): $(call head,corpus)
	$(TMCLI) split

$(call head,tokens): $(call head,corpus)
	$(TMCLI) preprocess

$(call head,features): $(call head,split) $(call head,tokens)
	$(TMCLI) featurize

$(call head,model): $(call head,features)
	$(TMCLI) train

$(call head,evaluation): $(call head,model)
	$(TMCLI) evaluate $(GATE)

$(call head,clusters): $(call head,tokens)
	$(TMCLI) cluster -k $(K)

.PHONY: all search
# A HEAD file is replaced in one step, so Make need not delete it after an interrupt.
.PRECIOUS: $(foreach kind,corpus split tokens features model evaluation clusters,$(call head,$(kind)))
