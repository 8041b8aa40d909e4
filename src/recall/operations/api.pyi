# `make docs` writes this file from the operations.
import recall.operations.agents.identity
import recall.operations.agents.injecting
import recall.operations.agents.installing
import recall.operations.capture.background
import recall.operations.capture.distilling
import recall.operations.capture.text
import recall.operations.general.about
import recall.operations.general.config
import recall.operations.general.embed
import recall.operations.history.archiving
import recall.operations.history.reading
import recall.operations.history.search
import recall.operations.history.tagging
import recall.operations.insights.overviews
import recall.operations.insights.usage
import recall.operations.memory.browsing
import recall.operations.memory.check
import recall.operations.memory.evaluate
import recall.operations.memory.forgetting
import recall.operations.memory.lifecycle
import recall.operations.memory.mine
import recall.operations.memory.profiling
import recall.operations.memory.recalling
import recall.operations.memory.saving
import recall.operations.memory.searching
import recall.operations.memory.showing
import recall.operations.memory.waking
import recall.operations.pools.listing
import recall.operations.pools.membership
import recall.operations.pools.publishing
import recall.operations.pools.syncing
import recall.operations.state.batch
import recall.operations.state.child
import recall.operations.state.ctr
import recall.operations.state.ent
import recall.operations.state.files
import recall.operations.state.history
import recall.operations.state.kv
import recall.operations.state.past
import recall.operations.state.set
import recall.operations.upkeep.backup
import recall.operations.upkeep.health
import recall.operations.upkeep.migrate
import recall.operations.upkeep.status
import recall.operations.upkeep.transfer
from recall.core.context import Context
from recall.state.store import State

class Recall(Context):
    @property
    def state(self) -> State: ...
    backup = recall.operations.upkeep.backup.backup
    backup_list = recall.operations.upkeep.backup.backup_list
    backup_restore = recall.operations.upkeep.backup.backup_restore
    capture = recall.operations.capture.text.capture
    check = recall.operations.memory.check.check
    child_collections = recall.operations.state.child.child_collections
    child_count = recall.operations.state.child.child_count
    child_del = recall.operations.state.child.child_del
    child_get = recall.operations.state.child.child_get
    child_list = recall.operations.state.child.child_list
    child_put = recall.operations.state.child.child_put
    child_supersede = recall.operations.state.child.child_supersede
    claim_histories = recall.operations.insights.overviews.claim_histories
    claims = recall.operations.memory.browsing.claims
    config_explain = recall.operations.general.config.config_explain
    config_list = recall.operations.general.config.config_list
    config_path = recall.operations.general.config.config_path
    config_set = recall.operations.general.config.config_set
    config_unset = recall.operations.general.config.config_unset
    context_for_agent = recall.operations.memory.recalling.context_for_agent
    ctr_del = recall.operations.state.ctr.ctr_del
    ctr_get = recall.operations.state.ctr.ctr_get
    ctr_incr = recall.operations.state.ctr.ctr_incr
    ctr_list = recall.operations.state.ctr.ctr_list
    ctr_set = recall.operations.state.ctr.ctr_set
    decide = recall.operations.memory.saving.decide
    distill = recall.operations.capture.distilling.distill
    distill_spend = recall.operations.capture.distilling.distill_spend
    doctor = recall.operations.upkeep.health.doctor
    dump = recall.operations.upkeep.transfer.dump
    embed_clear = recall.operations.general.embed.embed_clear
    embed_index = recall.operations.general.embed.embed_index
    ent_del = recall.operations.state.ent.ent_del
    ent_get = recall.operations.state.ent.ent_get
    ent_kinds = recall.operations.state.ent.ent_kinds
    ent_list = recall.operations.state.ent.ent_list
    ent_put = recall.operations.state.ent.ent_put
    evaluate = recall.operations.memory.evaluate.evaluate
    export = recall.operations.memory.browsing.export
    find = recall.operations.history.search.find
    forget = recall.operations.memory.forgetting.forget
    get_memory = recall.operations.memory.showing.get_memory
    glance = recall.operations.insights.usage.glance
    handoff = recall.operations.memory.saving.handoff
    import_dump = recall.operations.upkeep.transfer.import_dump
    index = recall.operations.history.archiving.index
    injections = recall.operations.agents.injecting.injections
    insights = recall.operations.insights.usage.insights
    instruct = recall.operations.agents.installing.instruct
    kv_del = recall.operations.state.kv.kv_del
    kv_get = recall.operations.state.kv.kv_get
    kv_has = recall.operations.state.kv.kv_has
    kv_list = recall.operations.state.kv.kv_list
    kv_set = recall.operations.state.kv.kv_set
    later_corrections = recall.operations.insights.overviews.later_corrections
    library = recall.operations.memory.browsing.library
    list_memories = recall.operations.memory.browsing.list_memories
    list_projects = recall.operations.insights.overviews.list_projects
    mark = recall.operations.memory.lifecycle.mark
    migrate = recall.operations.upkeep.migrate.migrate
    mine = recall.operations.memory.mine.mine
    onboard = recall.operations.agents.identity.onboard
    pin = recall.operations.memory.lifecycle.pin
    pool_add = recall.operations.pools.membership.pool_add
    pool_bind = recall.operations.pools.publishing.pool_bind
    pool_devices = recall.operations.pools.syncing.pool_devices
    pool_list = recall.operations.pools.listing.pool_list
    pool_remove = recall.operations.pools.membership.pool_remove
    pool_status = recall.operations.pools.syncing.pool_status
    pool_sync = recall.operations.pools.syncing.pool_sync
    pool_unbind = recall.operations.pools.publishing.pool_unbind
    pool_vouch = recall.operations.pools.membership.pool_vouch
    profile = recall.operations.memory.profiling.profile
    publish = recall.operations.pools.publishing.publish
    recall_memories = recall.operations.memory.recalling.recall_memories
    related = recall.operations.history.search.related
    remember = recall.operations.memory.saving.remember
    repair = recall.operations.upkeep.health.repair
    resolve = recall.operations.memory.lifecycle.resolve
    restore = recall.operations.memory.lifecycle.restore
    resume_command = recall.operations.history.reading.resume_command
    retract = recall.operations.memory.forgetting.retract
    rules_cleanup = recall.operations.capture.distilling.rules_cleanup
    save_memory = recall.operations.memory.saving.save_memory
    search = recall.operations.memory.searching.search
    search_memories = recall.operations.memory.searching.search_memories
    sessions = recall.operations.history.search.sessions
    set_add = recall.operations.state.set.set_add
    set_card = recall.operations.state.set.set_card
    set_has = recall.operations.state.set.set_has
    set_list = recall.operations.state.set.set_list
    set_members = recall.operations.state.set.set_members
    set_rem = recall.operations.state.set.set_rem
    setup = recall.operations.agents.installing.setup
    show = recall.operations.memory.showing.show
    skill_install = recall.operations.agents.installing.skill_install
    state_batch = recall.operations.state.batch.state_batch
    state_diff = recall.operations.state.history.state_diff
    state_log = recall.operations.state.history.state_log
    state_read_at = recall.operations.state.past.state_read_at
    state_rollback = recall.operations.state.history.state_rollback
    state_snapshot = recall.operations.state.history.state_snapshot
    state_stats = recall.operations.state.files.state_stats
    state_sync = recall.operations.state.files.state_sync
    state_where = recall.operations.state.files.state_where
    stats = recall.operations.history.archiving.stats
    status = recall.operations.upkeep.status.status
    supersede = recall.operations.memory.saving.supersede
    tag = recall.operations.history.tagging.tag
    tags = recall.operations.history.tagging.tags
    timeline = recall.operations.memory.browsing.timeline
    todos = recall.operations.memory.browsing.todos
    transcript = recall.operations.history.reading.transcript
    uninstall = recall.operations.agents.installing.uninstall
    unpin = recall.operations.memory.lifecycle.unpin
    untag = recall.operations.history.tagging.untag
    version = recall.operations.general.about.version
    wake = recall.operations.memory.waking.wake
    why = recall.operations.memory.searching.why
    worker = recall.operations.capture.background.worker
