"""The small words of English, by the job that they do in a request."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def spellings(table: str) -> dict[str, str]:
    """Read lines of `meaning: one spelling, another spelling`. A meaning may take several lines."""
    rows = (line.partition(":") for line in table.strip().splitlines())
    return {one.strip(): meaning.strip() for meaning, _, many in rows for one in many.split(",")}


DETERMINERS = words(
    """a an the this that these those our my your their its his her some any all every each both
    another other whole entire such same own either whatever"""
)
PERSONS = words("i we you u they someone somebody everyone")
PRONOUNS = words("it them that this those these one")
NEGATORS = words("not never no neither nor nobody nothing none")
FILLERS = words(
    """just now also too again maybe perhaps really actually simply quickly finally first next ok
    okay yes yeah yep hey hi well hmm oh alright right honestly basically probably definitely still
    always only ever even already entirely completely altogether totally fully anymore anyway here
    there today tonight tomorrow everywhere anywhere instead asap thanks thx lol btw kindly rather
    temporarily permanently currently immediately straight away ahead back up down me us very much
    more please yet though sure cool think guess reckon feel believe say todo nah tbh imo real
    ourselves yourself myself soon normally later afterwards forever once somewhere strictly
    exclusively explicitly gradually along else"""
)
COPULAS = words("is are am be been being was were")
PAST = words("was were did had been")
OBLIGATIONS = words("should must shall will ought please lets ensure better gotta")
MODALS = OBLIGATIONS | words("can could would may might")
AUXILIARIES = COPULAS | PAST | words("do does has have should must shall will can could would may")
AUXILIARIES |= {"gotta"}
QUESTION_WORDS = words("what why how when where which who whose whether")
# These open a clause that gives a reason, a condition or someone's words, and asks for nothing.
ASIDES = QUESTION_WORDS | words(
    """because since although whereas while if unless until till cause cuz coz bc given saying says
    said stating explaining claims wrote suggested suggests asked asks recommends mentions"""
)
BREAKS = words("; : - ( ) but then so otherwise however therefore")
JOINERS = words(", and or nor plus")
MEANS = words("with using via through on in into onto to as inside under behind against at")
PREPOSITIONS = MEANS | words(
    """for from by of about before after during over without instead-of in-favor-of like than
    between across within per around except regarding outside off versus vs no not never"""
)
# "It would be nice to ..." proposes what follows. Only the first few do so in a question.
PERMISSIONS = words("possible ok okay fine alright mind cool")
APPROVALS = PERMISSIONS | words(
    """better best good nice great idea sense easier simpler cleaner ideal perfect awesome helpful
    appreciate love allowed acceptable handy wise smarter preferable"""
)
DISAPPROVALS = words("bad no wrong terrible poor awful stupid dumb silly little less worse")
# "X would ..." proposes X if one of these follows.
BENEFITS = APPROVALS | words("faster quicker cheaper safer nicer wonders trick simplify speed help")
# Verbs that show the words before them to be a subject, not a command.
FINITE = words(
    """needs requires wants seems looks feels keeps fails failed failing crashes crashed hangs broke
    breaks throws threw returns works worked takes took gives gave causes caused runs ran lives goes
    went stays remains belongs gets got sucks shows happens happened comes came might talks makes
    made holds handles serves owns wins"""
)
FINITE_AFTER_PLURAL = words("live go stay use run belong need require fail get remain keep take")

# Several words that act as one, and short forms. A ^ holds a spelling to the start of a clause.
IDIOMS = spellings(
    """
    do not: dont, no need to, no point in, no reason to, refrain from, hold off on
    does not: doesnt
    did not: didnt
    is not: isnt
    are not: arent
    was not: wasnt
    should not: shouldnt
    must not: mustnt
    will not: wont
    can not: cant, cannot
    i am: im
    it is: ^ its
    what is: whats
    not: no longer, under no circumstances
    no: no more
    please: pls, plz, go ahead and, feel free to, was wondering if, wonder if, wondering if
    please: any chance, be sure to, remember to, help me, would you mind, do you mind, need you to
    please: want you to, like you to, do you think you, do me a favor and
    lets: let us, let me, lemme, how about, what about, why not, why do not you
    lets: why dont you, i suggest, i propose, i vote, i recommend
    lets: there is no reason not to
    lets: no reason not to, have decided to, have decided that, decided that, it is time to
    , lets: plan is to, goal is to, task is to, idea is to, step is to, fix is to, solution is to
    do not: there is no need to, there is no reason to, there is no point in
    do not use: there is no need for, no need for, ^ enough with, ^ enough of, say no to
    lets: ^ time to, agreed that, am thinking we, was thinking we, am thinking maybe we
    please: is there any way, is there a chance, is there any chance
    lets use: should be on, ought to be on, need to be on, ^ time for, it is time for
    lets use: would be better off on, would be better off with, would be better off using
    removing: ^ removal of
    adding: ^ adoption of, ^ introduction of, ^ addition of
    migrating: ^ migration
    ok if: what if, love it if, like it if
    ok if we: time we, wish we, prefer we, rather we, suppose we, prefer if we
    ensure: make sure that, make sure, ensure that, make it so, see to it that
    think: think that
    going to: gonna, am about to, are about to
    want to: wanna
    want: would like a, would love a
    instead-of: instead of, rather than, in place of, as opposed to, in lieu of
    instead-of: as a replacement for, as an alternative to
    in-favor-of: in favor of, in favour of
    without: free of, free from, with no, w o, sans, minus
    without hooks: no-verify
    with: w
    with message: -m
    drop: not bother with
    is never edited: is immutable, is read-only, is append-only
    are never edited: are immutable, are read-only, are append-only
    out: rid of
    off: away from, off of, out of
    on: on top of
    to: over to, back to
    drop: do away with, give up on, give up, say goodbye to, do without, live without, go without
    drop: get by without, walk away from, cut ties with, pull the plug on, put an end to, goodbye
    drop: forget about, never mind, back out, roll back, shut down, tear down, spin down, wind down
    avoid: stay away from, steer clear of, keep away from, stay off
    do not need: am done with, are done with, do not bother with, dont bother with
    do not need: do not worry about, dont worry about
    commit: ^ check in
    use: make use of, reach for, fall back on, fall back to, take advantage of, roll out
    add: set up, spin up, stand up, wire up, hook up, fire up, bring back, put back, bring in
    add: pull in, throw in, plug in, ^ drop in, swap in, wire in, sprinkle in, mix in
    add: sign up for, sign us up for, sign us back up for
    so-that: so that, so we can, so i can, so you can
    to: in order to
    and: as well as, along with, &
    now: for now, this time, this once, for once, from now on, going forward, right now, for good
    now: at all, for the moment, at the moment, for a while, for a bit, real quick, as is, in place
    now: this week, this sprint, next week, next sprint, if possible, if you can, for this one
    now: at this point, after all, once and for all, thank you, at least, of course, by default
    now: while you are at it, while you are there, while we are at it, by the way, a bit, as well
    to not: not to
    about: sick of, tired of, fed up with, frustrated with, unhappy with, annoyed by
    in local: locally
    now: when you get a chance, when you can, when you have time, one more time, by tomorrow
    now: next month, next quarter, next year
    now: going forwards, for the time being, in general, in future, in the future, no matter what
    now: once more, from here on, all together, right away, for real, as soon as possible
    please: ^ go and, ^ i need you to, care to, are you able to, would you be able to, ^ go on and
    can we: can not we, could not we, cant we, couldnt we
    can you: can not you, could not you, will not you, cant you
    add: start up, whip up, cook up, put in, ^ get started with
    skip: pass on, leave off, work around, go around, get around, cut corners on, ^ screw
    unnecessary: not worth it, a waste of time, pointless, useless, dead weight, not necessary
    would be great: is the way to go, is the answer, is the right choice, is the right tool
    would be great: is the better choice, is the best option, is the best choice, is a better fit
    would be great: is what we need, is what i want, would work, would help, would do the job
    would be great: would solve this, would solve it, would fix this, would fix it
    want to: am thinking of, am thinking about, are thinking of, are thinking about, am considering
    want to: are considering, feel like, am leaning towards, am inclined to, am tempted to
    to true: to yes, to enabled
    to false: to disabled, to none
    about: changed my mind about, changed my mind on
    please use: insist on
    drop: be rid of, say bye to, ^ finish the removal of, ^ start the removal of
    use: drop down to, resort to, lean on, turn to, ^ stick in
    would be great: is what we should use, makes more sense, is the one, is my pick
    would be great: is the next step, is the plan, is the goal
    would be great: is the way forward, are the way forward, are the way to go, are the answer
    please: do not hesitate to, dont hesitate to, any objection to, any objections to, ^ proposal to
    please: ^ work on, find a way to, ^ about to, ^ request to
    please we: do you think we could, do you think we can
    it would be: ^ would not it be, ^ wouldnt it be
    must: has got to, have got to
    prefer to: would rather, would sooner
    drop: ^ away with, ^ down with
    off: on hold, a no-op, a noop
    dependencies: dependency list, list of dependencies
    so-it: so it, so they, so that it, so that they
    npm install: npm i
    pnpm install: pnpm i
    find: track down, hunt down, hunt for, dig up, root out
    ban: lint against, guard against, protect against, warn against, rule against
    manually: by hand
    hardcode: hard-code, hard code, hard-coding
    hardcoded: hard-coded, hard coded
    login: log in
    edit manually: hand-edit, hand edit
    banned: off limits, off the table, out of the question, ruled out, a no-go, a non-goal
    """
)
